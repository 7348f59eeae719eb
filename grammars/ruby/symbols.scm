(class name: (_) @name) @class
(module name: (_) @name) @module
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(alias name: (identifier) @name) @method
(assignment left: (constant) @name) @constant

(constant) @reference
(call method: (identifier) @reference)
