"""File readers: delimited text, workbooks, binary formats, crosswalks and boundaries."""
