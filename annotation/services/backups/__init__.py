"""`backup` and `restore`. They work on the models as the migrations describe them."""
