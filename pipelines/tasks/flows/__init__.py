TASKS = {
    "map-fields": "tasks.MapFields",
    "set-headers": "tasks.SetHeaders",
    "add-triples": "tasks.AddTriples",
    "envelope": "tasks.Envelope",
}
