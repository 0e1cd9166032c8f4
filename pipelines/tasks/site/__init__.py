"""Moving a site: the URL map, the new site's files, and the ledger that accounts for every URL."""

TASKS = {
    "source-changed": "crawl.SourceChanged",
    "record-crawl": "crawl.RecordCrawl",
    "survey-page": "survey.SurveyPage",
    "plan-addresses": "mapping.PlanAddresses",
    "address-selector": "writing.AddressSelector",
    "rewrite-links": "writing.RewriteLinks",
    "write-page": "writing.WritePage",
    "publish-export": "writing.PublishExport",
}
