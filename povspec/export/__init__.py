"""A saved tool as a card, a calculator, a form, a query or a page."""
