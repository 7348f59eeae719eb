(class name: (_) @name) @class
(module name: (_) @name) @module
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(alias name: (identifier) @name) @method
(assignment left: (constant) @name) @constant
(call
  !receiver
  method: (identifier) @_declares
  arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_declares "attr_reader" "attr_writer" "attr_accessor")) @field

(constant) @reference
(call method: (identifier) @reference)
