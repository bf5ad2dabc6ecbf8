"""Tables, figures and sections, described once for the window and every export."""
