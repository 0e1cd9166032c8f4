"""Reading, changing and safely showing HTML."""
