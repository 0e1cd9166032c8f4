<pipeline name="Recrawl a site">
  <description>Keeps a project in step with its site: stores what is new or changed, and marks what is gone.</description>
  <step task="web-selector">
    <option name="start_url">${project.start_url}</option>
  </step>
  <step task="tidy"/>
  <step task="extract-metadata"/>
  <step task="store"/>
</pipeline>
