; Follows JavaScript's query.
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(enum_body name: (property_identifier) @name @field)
(enum_assignment name: (property_identifier) @name) @field
(internal_module name: (_) @name) @module
(function_signature name: (_) @name) @prototype
(method_signature name: (property_identifier) @name) @prototype
(abstract_method_signature name: (_) @name) @method
(public_field_definition name: (_) @name value: (arrow_function body: (_) @body)) @method
(public_field_definition name: (_) @name) @field
(interface_body (property_signature name: (property_identifier) @name) @field)

(type_identifier) @reference
(extends_clause value: (identifier) @reference)
