"""What an installed copy must do, on either system."""
