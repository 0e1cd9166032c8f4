<pipeline name="Crawl a site">
  <description>Replaces the project's documents with a fresh crawl, tidied and with titles.</description>
  <step task="clear-project"/>
  <step task="web-selector">
    <option name="start_url">${project.start_url}</option>
  </step>
  <step task="tidy"/>
  <step task="extract-metadata"/>
  <step task="store"/>
</pipeline>
