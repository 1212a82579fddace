"""Pure maths and cell storage: no esper, no entities, no pygame."""
