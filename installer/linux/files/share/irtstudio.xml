<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-irtstudio">
    <comment>IRT Studio project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="irtstudio"/>
    <glob pattern="*.irtstudio"/>
  </mime-type>
</mime-info>
