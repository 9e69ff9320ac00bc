"""Finding the themes in a collection of pictures, searching it by style and learning a taste."""
