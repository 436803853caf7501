"""Read and write text: Markdown, frontmatter, masking, quoting and diagrams."""
