"""Self-contained HTML reports: the page and its blocks, charts, trees and confusion matrices."""
