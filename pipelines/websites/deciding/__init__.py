"""What people settle about a site: its decisions, its menu and the approval of its pages."""
