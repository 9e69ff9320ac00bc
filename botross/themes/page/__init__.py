"""The page that shows an analysis, in the tab and in the report."""
