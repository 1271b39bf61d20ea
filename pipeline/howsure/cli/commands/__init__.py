"""The commands, with their flags. A command's docstring is its `--help`.

Every file here is imported for any command, so none imports the pipeline at its top. A command with much to do, such as
`bench`, hands over to a module in `cli/` as soon as it runs.
"""
