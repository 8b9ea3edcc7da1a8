"""`trilife sensitivity`: simulates candidate changes to a design, and ranks them by speed-up."""
