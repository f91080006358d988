"""PowerPoint decks. `elements` describes slides, `deck` writes them, and `outline` selects them."""
