"""The last step: live plots, tables and export."""
