// Puts the binary in the launcher's place, so that a hook which runs `tacit` from the PATH does not wait for Node.js.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const binary = require("./binary.js");

// Only npm outside Windows links to the launcher. The others write a script that hands it to Node.js.
if (process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/")) {
  const launcher = path.join(__dirname, "launch.js");
  try {
    fs.symlinkSync(path.relative(__dirname, binary()), `${launcher}.new`);
    fs.renameSync(`${launcher}.new`, launcher);
  } catch (error) {
    // The launcher stays. It works, or says the same when it is run.
    console.error(`tacit: ${error.message}`);
  }
}
