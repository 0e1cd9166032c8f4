<pipeline name="Crawl and classify">
  <description>Replaces the project's documents with a fresh crawl, and records which template each page fits.</description>
  <step task="clear-project"/>
  <step task="web-selector">
    <option name="start_url">${project.start_url}</option>
  </step>
  <step task="tidy"/>
  <step task="feature-extract"/>
  <step task="classify"/>
  <step task="store"/>
</pipeline>
