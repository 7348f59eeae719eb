"use strict";
const path = require("node:path");
const { name, version, optionalDependencies } = require("./package.json");

/** The path of this system's binary. Throws an error for the user to read when there is none. */
module.exports = function binary() {
  const target = `${process.platform}-${process.arch}`;
  const carrier = `${name}-${target}`;
  if (!(carrier in optionalDependencies)) {
    throw new Error(`there is no binary for ${target}. Build one with \`cargo install\`.`);
  }
  const again = `Install ${name} again with its optional dependencies, or install ${carrier}@${version} beside it.`;
  let manifest;
  try {
    manifest = require.resolve(`${carrier}/package.json`);
  } catch {
    throw new Error(`${carrier}, which holds the binary, is missing. ${again} On Linux it needs glibc.`);
  }
  const found = require(manifest).version;
  if (found !== version) throw new Error(`${carrier} is at ${found}, and ${name} at ${version}. ${again}`);
  return path.join(path.dirname(manifest), "bin", process.platform === "win32" ? "tacit.exe" : "tacit");
};
