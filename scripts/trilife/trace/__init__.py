"""`trilife trace`: exports a run in the JSON Trace Event Format, for Perfetto."""
