"""Documents: an author's Markdown, with studies quoted in it by Jinja.

`quotes.py` turns an analysis into its **quotes**: all that a document can take from it, already formatted, as plain
JSON values. A build stores them, so that editing the prose recomputes nothing.

`vocabulary.py` is what a template sees of the quotes, starting from `study("NAME")`, and `picking.py` finds the one
thing that an author's names mean. `template.py` runs the template and words its errors. `prose.py` puts what was quoted
into the author's Markdown, and makes the HTML from that.
"""

from typing import Any

Quotes = dict[str, Any]
