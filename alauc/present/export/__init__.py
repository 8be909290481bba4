"""Tables and figures as files for a spreadsheet, a manuscript or a phone."""
