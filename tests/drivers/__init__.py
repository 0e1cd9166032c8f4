"""Ways for tests to work the product as its users do."""
