"""What every page of the console is made with. The pages themselves are with their subjects."""
