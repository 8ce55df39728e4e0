"""A tone study: many answers, compared with a baseline condition item by item."""
