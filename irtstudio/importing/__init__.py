"""Files to data, through a recipe that can be saved and used again."""
