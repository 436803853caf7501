"""The hook client. It is loaded from this folder by itself, without the package."""
