"""Long work that outlives the page that started it."""
