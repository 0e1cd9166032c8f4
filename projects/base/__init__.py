"""What every page and route builds on."""
