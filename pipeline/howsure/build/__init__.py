"""Keeping reports in step with their specs and data, and proving that they are.

`evaluation.py` takes one study through the whole pipeline, and adds its **provenance**: the hashes of the spec and the
data. Every command that answers a spec goes through it. `outputs.py` turns the answer into a report's files.

`builder.py` does that for each spec whose report is **stale**, as make would, but by content and not by time.
`discovery.py` finds the specs, and `tracking/` knows what each report was built from. `folder.py` writes the files. A
build with nothing to do must be quick, so the pipeline is imported only once some report is stale.

A **document** quotes studies. It is built after them, by `documents.py`, and is stale when one of their results has
changed. Specs and documents are both **sources**, and each has an entry in the manifest.

`gate.py` turns verdicts into an exit status. `verification.py` recomputes a report and lists what differs.
`registration/` records a plan before there is data.
"""
