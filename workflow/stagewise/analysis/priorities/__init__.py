"""What to improve first: each rating item's gain and loss, packages of items, and contexts."""
