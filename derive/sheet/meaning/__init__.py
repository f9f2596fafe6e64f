"""What a formula means under some declarations. Each doubt is one more reading of it."""
