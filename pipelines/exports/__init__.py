"""What every kind of export shares: whose it is, and how a folder is replaced."""
