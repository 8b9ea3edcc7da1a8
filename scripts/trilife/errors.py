class InputError(Exception):
    """Invalid user input, which gives exit status 2. The message names the file and line."""
