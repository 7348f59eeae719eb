; What TypeScript's grammar spells differently.
(field_definition property: (_) @name value: (arrow_function body: (_) @body)) @method
(field_definition property: (_) @name) @field

(class_heritage (identifier) @reference)
