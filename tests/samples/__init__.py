"""Made-up sites and records that several tests share."""
