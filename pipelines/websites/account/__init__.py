"""The account of what is on the pages: each passage, picture, link and embed is kept, moved, removed or lost."""
