"""`trilife report`: generates an HTML page that analyses one run or compares two."""
