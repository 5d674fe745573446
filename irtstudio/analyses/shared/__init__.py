"""What several analyses need. Analyses import from here, never from each other."""
