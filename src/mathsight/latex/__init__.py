"""LaTeX as trees and tokens: parsing, the canonical form, the grammar and the writers."""
