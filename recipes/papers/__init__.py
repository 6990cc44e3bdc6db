"""The papers' own experiments, from the files as they are published. docs/research.md describes each."""
