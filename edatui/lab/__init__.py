"""Ask and tell: a search whose trials are evaluated elsewhere, whenever the user likes."""
