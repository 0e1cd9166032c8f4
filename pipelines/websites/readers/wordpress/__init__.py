"""WordPress, through its REST API or from its export file."""
