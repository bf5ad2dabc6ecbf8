"""What is shown and exported, as descriptions of tables and figures."""
