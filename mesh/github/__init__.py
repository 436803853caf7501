"""The GitHub Action: prove a pull request, and tell the workflow what that showed."""
