"""Finding passages: in the folder's index, in its tables by SQL, and on the web."""
