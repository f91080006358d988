"""One module per section of the page. Each `build_section` returns its template's variables."""
