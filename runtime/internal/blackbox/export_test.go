package blackbox

const PositionCell = positionCell
