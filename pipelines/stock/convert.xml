<pipeline name="Convert a folder">
  <description>Turns the documents in a folder or a zip into XHTML, and keeps an export in step with them.</description>
  <!-- Name a folder under imports/, or an uploaded zip as the resource. -->
  <step task="folder-selector">
    <option name="path">.</option>
  </step>
  <step task="source-changed">
    <on outcome="no" bin="output"/>
  </step>
  <step task="convert-to-html"/>
  <step task="store"/>
  <step task="export-folder"/>
</pipeline>
