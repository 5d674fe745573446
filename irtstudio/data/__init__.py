"""What analyses start from: responses with their scoring rules, and banks of items."""
